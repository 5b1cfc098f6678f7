import json
import threading
import webbrowser
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx2
import jwt
import pytest

from radlayer.errors import Problem
from radlayer.sources import gmail, graph, sign_in
from tests.support import providers
from tests.support.mail import ME, PRIYA, letter
from tests.support.processes import stand_in
from tests.support.providers import ok


@pytest.fixture
def google(monkeypatch, tmp_path):
    """Google's token endpoint and Gmail on loopback, and a browser in which the owner agrees."""
    state = SimpleNamespace(scope=sign_in.GMAIL_SCOPE, expired=False, asked={}, client=tmp_path / "client.json")

    def token(request):
        if state.expired:
            return 400, {}, b'{"error": "invalid_grant"}'
        return ok({"access_token": "a", "refresh_token": "r", "expires_in": 3600, "scope": state.scope})

    def agree(url, **_):
        state.asked = dict(parse_qsl(urlsplit(url).query))
        link = f"{state.asked['redirect_uri']}?code=c&state={state.asked['state']}"
        threading.Thread(target=httpx2.get, args=(link,)).start()

    server = providers.Gmail()
    server.put("a1", letter(PRIYA, "Oak."), "INBOX")
    with stand_in(token) as tokens, stand_in(server) as api:
        client = {"client_id": "i", "client_secret": "s", "auth_uri": tokens, "token_uri": tokens}
        state.client.write_text(json.dumps({"installed": client}))
        monkeypatch.setenv("OAUTHLIB_INSECURE_TRANSPORT", "1")
        monkeypatch.setattr(gmail, "BASE", f"{api}/")
        monkeypatch.setattr(webbrowser, "get", lambda _=None: SimpleNamespace(open=agree))
        yield state


def test_gmail_from_sign_in_to_expiry(embedded, google):
    assert embedded.add("gmail", me=(), **{"client-file": str(google.client)}).addresses == [ME]
    assert (google.asked["scope"], google.asked["code_challenge_method"]) == (sign_in.GMAIL_SCOPE, "S256")
    assert embedded.sync()[0][1:] == (1, "")
    google.expired = True
    assert "publish yours" in embedded.sync()[0].fault


def test_a_google_token_that_can_send_is_refused(embedded, google):
    google.scope += " https://www.googleapis.com/auth/gmail.send"
    with pytest.raises(Problem, match="more than read"):
        embedded.add("gmail", **{"client-file": str(google.client)})
    assert not embedded.store.lessons.accounts()


def endpoints(scope, user, asked):
    """msal insists on Microsoft's own host, so the stand-in replaces its HTTP client."""
    base = "https://login.microsoftonline.com/common"
    found = {"authorization_endpoint": f"{base}/authorize", "token_endpoint": f"{base}/token", "issuer": base}
    claims = {"preferred_username": user, "sub": "1", "aud": "id", "iss": base, "exp": 2**33, "iat": 1}

    def tokens():
        identity = jwt.encode(claims | {"nonce": asked.get("nonce")}, "k" * 32)
        return {"access_token": "a", "refresh_token": "new", "scope": scope, "id_token": identity}

    def answer(body):
        return lambda url, **_: httpx2.Response(200, json=body(), request=httpx2.Request("GET", url))

    return SimpleNamespace(get=answer(lambda: found), post=answer(tokens))


def microsoft(scope, user=ME):
    return sign_in.Microsoft("id", "common", shared=False, again="again", http_client=endpoints(scope, user, {}))


def test_microsoft_renews_a_reading_token_and_refuses_any_other():
    kept = []
    assert (microsoft("Mail.Read openid").token(ME, "old", kept.append), kept) == ("a", ["new"])
    with pytest.raises(Problem, match="more than read"):
        microsoft("Mail.Read Mail.Send").token(ME, "old", kept.append)
    with pytest.raises(Problem, match="another user"):
        microsoft("Mail.Read", "admin@larkfield.example").token(ME, "old", kept.append)


def test_outlook_from_sign_in_to_a_shared_mailbox(embedded, monkeypatch):
    """The browser comes back to msal's own loopback server, and the id token must echo the request's nonce."""
    asked, real = {}, sign_in.Microsoft

    def agree(url, *_, **__):
        asked.update(parse_qsl(urlsplit(url).query))
        link, fields = asked["redirect_uri"].replace("localhost", "127.0.0.1"), {"code": "c", "state": asked["state"]}
        threading.Thread(target=httpx2.post, args=(link,), kwargs={"data": fields}).start()
        return True

    def signing_in(*arguments, **named):
        return real(*arguments, **named, http_client=endpoints("Mail.Read.Shared", ME, asked))

    server = providers.Graph()
    server.put("a1", letter(PRIYA, "Oak."), "inbox")
    with stand_in(server) as server.url:
        monkeypatch.setattr(graph, "BASE", f"{server.url}/")
        monkeypatch.setattr(webbrowser, "open", agree)
        monkeypatch.setattr(webbrowser, "get", lambda _=None: SimpleNamespace(open=agree))
        monkeypatch.setattr(sign_in, "Microsoft", signing_in)
        embedded.add("outlook", me=(), shared="accounts@larkfield.example", **{"client-id": "id"})
        assert embedded.sync()[0][1:] == (1, "")
    assert "Mail.Read.Shared" in asked["scope"]
    assert all(request.path.startswith("/users/accounts@") for request in server.requests)
