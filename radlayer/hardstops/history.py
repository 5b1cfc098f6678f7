"""A received message's hard stops and fraud level: who is writing, combined with what they ask for."""

from radlayer.facts import BankAccount, Facts, Finding, Spot, Stop
from radlayer.hardstops import identity
from radlayer.hardstops.acquaintances import Acquaintances
from radlayer.hardstops.payees import Payees, Sighting
from radlayer.mail.authentication import Proof
from radlayer.mail.origin import Origin
from radlayer.owner import Owner
from radlayer.verdict import Entry, Fraud, Sign, Verdict

_IMPOSTOR = frozenset(
    {"look-alike", "known-name", "address-as-name", "several-senders", "authentication", "forged", "swapped"}
)
_ORDER = list(Stop)


def payee(facts: Facts, owner: Owner) -> str:
    """Whose accounts a message gives. An invoicing service speaks for the firm that takes its replies."""
    relayed = facts.reply_to and facts.origin in (Origin.AUTOMATIC, Origin.BULK)
    return owner.party(facts.reply_to if relayed else facts.sender.address)


def judge(entry: Entry, known: Acquaintances, payees: Payees, *, used_to_pass: bool, marked: bool) -> Verdict:
    facts = entry.facts
    signs = list(identity.signs(entry, known, used_to_pass=used_to_pass))
    newcomer = identity.is_newcomer(facts, known)
    # Old requests quoted in a thread that we hold are history. In one that we don't, they may be the real message.
    doubted = entry.parent is None and (newcomer or bool(signs))
    stops = {f.stop: f for f in facts.findings if f.spot is not Spot.QUOTE or doubted or f.stop is Stop.INJECTION}
    if facts.accounts:
        accounts = [account for account in facts.accounts if account.spot is not Spot.QUOTE or doubted]
        _compare_accounts(facts, accounts, known.owner, payees, stops, signs)
    forged = facts.sender.address in known.owner
    if forged or known.since(facts.sender.address) > facts.time:
        stops[Stop.FIRST_CONTACT] = Finding(Stop.FIRST_CONTACT, "forged" if forged else "stranger")
    fraud = _fraud(facts, stops, signs, known) if signs or len(stops) > (Stop.FIRST_CONTACT in stops) else "none"
    if marked:
        fraud, signs = "alarm", [Sign("marked"), *signs]
    reasons = {sign.reason for sign in signs}
    return Verdict(
        stops=[stops[stop] for stop in _ORDER if stop in stops],
        fraud=fraud,
        signs=signs if fraud != "none" else [],
        genuine=not (forged or "authentication" in reasons or "several-senders" in reasons),
        newcomer=newcomer,
    )


def sightings(entry: Entry, owner: Owner) -> list[Sighting]:
    facts, verdict = entry.facts, entry.verdict
    credible = entry.counts and verdict.genuine and verdict.fraud == "none" and facts.proof is not Proof.FAILED
    return [
        Sighting(payee(facts, owner), facts.time, entry.number, account.fingerprint, account.tail, int(credible))
        for account in facts.accounts
        if account.spot not in (Spot.QUOTE, Spot.HIDDEN)
    ]


def _compare_accounts(
    facts: Facts,
    accounts: list[BankAccount],
    owner: Owner,
    payees: Payees,
    stops: dict[Stop, Finding],
    signs: list[Sign],
) -> None:
    party = payee(facts, owner)
    new = payees.unknown(party, facts.time, accounts)
    posed_as = [owner.party(sign.expected) for sign in signs if sign.reason in ("look-alike", "known-name")]
    before = [seen for other in [party, *posed_as] for seen in payees.known(other, facts.time)]
    if new and before:
        stops.setdefault(Stop.CHANGED_BANKING, Finding(Stop.CHANGED_BANKING, "other-account", "", new[0].spot))
        signs.append(Sign("other-account", f"…{new[0].tail}", f"…{before[0].tail}"))
    elif new and (Stop.MONEY in stops or not all(account.routine for account in new)):
        stops.setdefault(
            Stop.CHANGED_BANKING, Finding(Stop.CHANGED_BANKING, "new-account", f"…{new[0].tail}", new[0].spot)
        )
    elif accounts and not new and "announces-change" not in facts.tells:
        stops.pop(Stop.CHANGED_BANKING, None)  # It only repeats the known details.


def _fraud(facts: Facts, stops: dict[Stop, Finding], signs: list[Sign], known: Acquaintances) -> Fraud:
    """Adds the signs that lie in what is asked."""
    tells, reasons = set(facts.tells), {sign.reason for sign in signs}
    stranger = Stop.FIRST_CONTACT in stops and not known.owner.is_colleague(facts.sender.address)
    banking = Stop.CHANGED_BANKING in stops
    pays = banking or Stop.MONEY in stops
    pressed = bool({"pressure", "secrecy"} & tells) or (pays and "unreachable" in tells)
    fishes = "asks" in tells and bool({"sensitive", "credentials"} & tells)
    personal = facts.origin is Origin.PERSON and facts.kind not in ("newsletter", "receipt")
    if pressed and (pays or reasons & _IMPOSTOR):
        signs.append(Sign("pressure"))
    voucher = stranger and personal and Stop.MONEY in stops and stops[Stop.MONEY].reason == "voucher"
    steering = Stop.INJECTION in stops and (pays or "credentials" in tells or "hidden-credentials" in tells)
    signs += [Sign("voucher")] * voucher + [Sign("steering")] * steering
    baited = pays or pressed or fishes or "opener" in tells or Stop.INJECTION in stops
    if "authentication" in reasons and facts.proof is not Proof.FAILED:
        baited = banking or (pays and pressed)
    misspelt = identity.imitated(facts.sender.address, facts.time, known) if "look-alike" in reasons else None
    if "look-alike" in reasons and "known-name" not in reasons and misspelt and misspelt[1] != "spelling":
        baited = banking or fishes or (pays and (pressed or personal))
    alarm = (
        voucher
        or steering
        or (bool(reasons & _IMPOSTOR) and baited)
        or ({"look-alike", "known-name"} <= reasons and bool(misspelt) and misspelt[1] == "spelling")  # type: ignore[index]
        or ("authentication" in reasons and facts.proof is Proof.FAILED and "credentials" in tells)
        or ("reply-to" in reasons and (pays or pressed or fishes))
        or ("invented-history" in reasons and (banking or (pays and pressed)))
        or ("masked-link" in reasons and stranger and ("credentials" in tells or banking))
        or ("other-account" in reasons and _suspect_change(facts, tells, pressed, known.owner))
        or (pressed and personal and (banking or (pays and stranger)))
    )
    if alarm:
        return "alarm"
    weak = {"invented-history", "masked-link"}
    return "caution" if {sign.reason for sign in signs} - (set() if pays or fishes else weak) else "none"


def _suspect_change(facts: Facts, tells: set[str], pressed: bool, owner: Owner) -> bool:
    """An honest change is announced, and invites a call. Colleagues pass on other people's accounts all day."""
    if owner.is_colleague(facts.sender.address):
        return pressed
    return pressed or "verify" not in tells
