// Every page works without this. It adds confirmations, copying, and the / key.
const byId = (id) => document.getElementById(id);

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.ask;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea")) {
    event.preventDefault();
    byId("query").focus();
  }
});

byId("body")?.addEventListener("input", () => {
  const start = byId("mailto").getAttribute("href").split("&body=")[0];
  byId("mailto").href = `${start}&body=${encodeURIComponent(byId("body").value.replaceAll("\n", "\r\n"))}`;
});

byId("copy")?.addEventListener("click", async () => {
  await navigator.clipboard.writeText(byId("body").value);
  byId("copied").textContent = "Copied.";
});
