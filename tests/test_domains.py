import json

import pytest

from radlayer import dnscheck
from radlayer.errors import Problem
from tests.support.home import run


@pytest.mark.parametrize(
    ("records", "status"),
    [
        ({"a.example": "v=spf1 include:b.example -all", "b.example": "v=spf1 ip4:192.0.2.1 ~all"}, "pass"),
        ({"a.example": "v=spf1 +all"}, "fail"),
        ({"a.example": "v=spf1 include:a.example -all"}, "fail"),
        ({"a.example": "v=spf1 include:broken.example -all"}, "unknown"),
        ({}, "none"),
    ],
)
def test_spf(dns_server, records, status):
    dns_server.records |= records
    assert dnscheck.spf("a.example", dnscheck.resolver_lookup).status == status


def test_the_command_checks_any_domain(dns_server):
    dns_server.records |= {"_dmarc.a.example": "v=DMARC1; p=reject", "s1._domainkey.mail.a.example": "v=DKIM1; p=AB"}
    for domain, expected in (("mail.a.example", ["none", "pass", "pass"]), ("broken.example", ["unknown"] * 3)):
        answer = json.loads(run("check-domain", domain, "--json").stdout)
        assert [answer[name]["status"] for name in ("spf", "dmarc", "dkim")] == expected


def test_a_sync_asks_nothing_and_an_agent_only_about_the_owners_contacts(firm, dns_server):
    for domain in ("vendors.example", "secret.loomworks.example", "works.example"):
        with pytest.raises(Problem, match="only the owner's domains"):
            firm.ask("check_domain", domain=domain)
    assert dns_server.asked == []
    assert firm.ask("check_domain", domain="loomworks.example")["spf"]["status"] == "none"
    assert "loomworks.example" in dns_server.asked
