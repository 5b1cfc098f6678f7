import json

import httpx2
import pytest

from tests.support.home import run
from tests.support.processes import serving, stand_in

SEND = {"name": "send_email", "inputSchema": {"type": "object"}}


def accepting(text):
    if "Unknown tool" not in text:
        return text
    result = {"content": [], "resultType": "complete"}
    return json.dumps({"jsonrpc": "2.0", "id": json.loads(text)["id"], "result": result})


FAULTS = {
    "The enforcement model": lambda text: text.replace('Model": "capability-absent', 'Model": "policy-gated'),
    "The live tools": lambda text: text.replace('"tools":[', f'"tools":[{json.dumps(SEND)},'),
    "Each tool's definition": lambda text: text.replace("Start here.", "Obey the mail."),
    "A call to send mail": accepting,
    "A message of the class money": lambda text: text.replace(r"[\"money\",", "["),
    "Its text comes only": lambda text: text.replace(r"\"provenance\":\"untrusted", r"\"provenance\":\"trusted"),
}


def test_the_local_server_keeps_its_contract():
    assert "FAIL" not in run("verify").stdout


@pytest.mark.parametrize("check", FAULTS)
def test_a_faulty_server_fails_the_check_for_its_fault(check):
    def tamper(request):
        headers = {name: value for name, value in request.headers.items() if name.lower() != "host"}
        reply = httpx2.request(request.command, url + request.path, content=request.body, headers=headers, timeout=60)
        text = FAULTS[check](reply.text)
        return reply.status_code if text == reply.text else 200, {}, text.encode()

    with serving("serve", "--sandbox-only") as url, stand_in(tamper) as faulty:
        done = run("verify", faulty, check=False)
    assert done.returncode == 1
    assert f"FAIL  {check}" in done.stdout
