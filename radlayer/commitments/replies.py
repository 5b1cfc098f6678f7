"""What a later message does to open commitments. When unsure, it leaves them open."""

import re

from radlayer.commitments.items import Item, Role
from radlayer.days import HOUR, day_start
from radlayer.facts import Act, Facts
from radlayer.owner import Owner
from radlayer.verdict import Entry


def follow(entry: Entry, items: list[Item], role: Role) -> set[int]:
    """Apply a message to the items in which its writer has one role. Returns the sentences that this used up."""
    acts = entry.facts.acts
    subjects = {act.position: _subjects(act, items) for act in acts}
    used: set[int] = set()
    for item in items:
        about = [act for act in acts if item in subjects[act.position]]
        if role is Role.CREDITOR:
            used |= _from_creditor(entry, item, about)
        else:
            used |= _from_debtor(entry, item, about, role, alone=len(items) == 1)
    return used


def reopens(entry: Entry, item: Item, owner: Owner) -> bool:
    """Undo a delivery if the creditor's reply to it says that they are still waiting."""
    commitment = item.commitment
    if commitment.state != "done" or entry.parent is None or entry.parent.facts.id != commitment.closed_by:
        return False
    waits = (
        act
        for act in entry.facts.acts
        if (_names(act, item) or "negation" in act.cues) and ("stall" in act.cues or act.chance("chase") > 0.5)
    )
    if item.role_of(entry, owner) is Role.CREDITOR and any(waits):
        item.reopen()
    return commitment.state != "done"


def may_close(facts: Facts) -> bool:
    """Whether a message could settle something in another thread."""
    return any(_delivers(act) > 0.4 or _cancels(act) or act.chance("move") > 0.5 for act in facts.acts)


def follow_from_outside(entry: Entry, item: Item, role: Role) -> None:
    """Without a shared thread, the words must show that this is the same matter."""
    facts = entry.facts
    wanted = item.stems | set(item.opener.facts.stems)
    for act in facts.acts:
        words = {*act.stems, *facts.stems, *facts.attached}
        if not (item.stems & words and len(wanted & words) >= max(min(2, len(item.stems)), len(item.stems) / 4)):
            continue
        if _cancels(act):
            return item.close(entry, "cancelled")
        if act.due and act.chance("move") > 0.5:
            return item.touch(entry, act.due)
        if role is Role.DEBTOR and _delivers(act) > 0.4 and not any(map(_unfinished, facts.acts)):
            return item.close(entry, "done")
    return None


def _subjects(act: Act, items: list[Item]) -> list[Item]:
    """The items that a sentence is about. One that names none of several is about all, and cannot close them."""
    overlaps = [len(item.stems.intersection(act.stems)) for item in items]
    if not any(overlaps):
        return items
    own = [item.stems.intersection(act.stems).difference(*(o.stems for o in items if o is not item)) for item in items]
    return [item for item, words in zip(items, own, strict=True) if words] or items


def _names(act: Act, item: Item) -> bool:
    return not item.stems.isdisjoint(act.stems)


def _delivers(act: Act) -> float:
    if "question" in act.cues or _unfinished(act) or (not act.stems and "deliver" not in act.cues and _assents(act)):
        return 0
    return act.chance("deliver") + 0.3 * ("deliver" in act.cues and "negation" not in act.cues)


def _unfinished(act: Act) -> bool:
    return act.chance("stall") > max(0.4, act.chance("deliver")) or "stall" in act.cues or "partial" in act.cues


def _cancels(act: Act) -> bool:
    return "question" not in act.cues and act.chance("cancel") + 0.6 * ("cancel" in act.cues) >= 0.65


def _assents(act: Act) -> bool:
    return "verdict" in act.cues or "accept" in act.cues


def _decides(act: Act) -> bool:
    return "verdict" in act.cues and not {"promise", "accept", "question", "negation"}.intersection(act.cues)


def _promises(act: Act) -> bool:
    return act.chance("promise") > 0.3 or "accept" in act.cues


def _from_debtor(entry: Entry, item: Item, about: list[Act], role: Role, *, alone: bool) -> set[int]:
    facts, commitment = entry.facts, item.commitment
    named = [act for act in about if _names(act, item)]
    certain = about if alone else [act for act in about if act in named or "everything" in act.cues]
    shown = bool(facts.attached) and (alone or bool(named) or not item.stems.isdisjoint(facts.attached))
    delivery = max(map(_delivers, certain), default=0.0) + 0.3 * shown + 0.1 * bool(named)
    if not named and _hands_over_another_thing(facts, certain, item):
        delivery = 0
    handed_over = any(_delivers(act) > 0.5 for act in named) or (delivery > 0.6 and not any(map(_promises, named)))
    renewals = [act for act in about if _renews(act, item) and (act in named or not handed_over)]
    doubts = [act for act in about if "question" in act.cues and not handed_over and _clarifies(act, item)]
    unfinished = any(_unfinished(act) for act in about if act in named or alone or not handed_over)
    dates = [act.due for act in renewals if act.due and "negation" not in act.cues]
    if unfinished and not dates:  # "Not quite. The 30th, we think."
        dates = [act.due for act in about if act.due and not act.cues and len(act.stems) <= 3]
    if role is Role.STAND_IN:
        if handed_over and not unfinished and (named or shown):
            item.close(entry, "done")
        return set()
    if any(map(_cancels, certain)) and not dates and not handed_over:
        item.close(entry, "cancelled")
    elif item.seeks_a_verdict and not (dates or unfinished or doubts) and any(map(_decides, about)):
        item.close(entry, "done")
        return {act.position for act in about if _decides(act)}
    elif item.seeks_a_time and not unfinished and _answers([a for a in about if a.chance("promise") < 0.5], item):
        item.close(entry, "done")
        return set()
    elif renewals or unfinished or doubts:
        commitment.accepted |= any(map(_promises, renewals))
        item.touch(entry, dates[-1] if dates else None)
        item.stems.update(stem for act in renewals if len(act.stems) <= 2 for stem in act.stems)
    elif not commitment.accepted and _answers(about, item):
        item.close(entry, "done")
        return {act.position for act in about if len(act.stems) <= 1}  # "Brass, please" asks for nothing new.
    elif delivery > (0.7 if commitment.chases and not any("deliver" in act.cues for act in about) else 0.42):
        item.close(entry, "done")
    return {act.position for act in renewals + doubts}


def _renews(act: Act, item: Item) -> bool:
    """Whether the debtor accepts, restates or moves the item, rather than promising something else."""
    moving = act.chance("move") + 0.2 * ("move" in act.cues) + 0.2 * _names(act, item) + act.chance("promise") / 2
    if act.due and moving > max(0.25, _delivers(act)):
        return True
    if "move" in act.cues and "question" not in act.cues and _names(act, item) and _delivers(act) < 0.3:
        return True
    if act.due and "question" in act.cues and len(act.stems) <= 2:  # "Is the 20th too late?"
        return True
    fresh = item.commitment.kind == "request" and not item.commitment.accepted
    return _promises(act) and (fresh or _names(act, item) or len(act.stems) <= 3 or act.chance("move") > 0.15)


def _clarifies(act: Act, item: Item) -> bool:
    return act.chance("stall") > 0.15 or act.chance("move") > 0.15 or _names(act, item) or not act.due


def _answers(acts: list[Act], item: Item) -> bool:
    statements = [act for act in acts if act.stems and not {"question", "thanks", "whereabouts"}.intersection(act.cues)]
    if item.is_question:
        return bool(statements)
    return item.wants_facts and any(
        not act.due and (_names(act, item) or re.search(r"\d", act.text)) for act in statements
    )


def _hands_over_another_thing(facts: Facts, acts: list[Act], item: Item) -> bool:
    """`Attached is a copy of February's invoice` does not deliver the icons."""
    wanted = item.stems.union(item.opener.facts.stems)
    handing = [act for act in acts if "deliver" in act.cues]
    return bool(handing and facts.attached) and all(
        len(act.stems) > 3 and wanted.isdisjoint(act.stems + facts.attached) for act in handing
    )


def _from_creditor(entry: Entry, item: Item, about: list[Act]) -> set[int]:
    touched = item.commitment.touched if item.commitment.touched > item.commitment.opened else 0
    reminders = [act for act in about if _reminds(act, item)]
    moves = [
        act for act in about if act.due and (act in reminders or act.chance("move") + 0.2 * ("move" in act.cues) > 0.25)
    ]
    dates = [act.due for act in moves if "negation" not in act.cues or act.chance("move") > 0.4]
    unfinished = any(map(_unfinished, about))
    # "No worries" and "Perfect, thanks" in answer to a promise or a part only agree to it.
    agreeing = entry.parent is not None and entry.parent.facts.time == touched
    agreeing |= item.commitment.kind == "promise" and _is_prompt(entry, item)
    telling = [act for act in about if not agreeing or _names(act, item) or "cancel" in act.cues]
    if (
        any(map(_cancels, telling))
        and not dates
        and all(_cancels(act) or act.chance("request") < 0.5 for act in reminders)
    ):
        item.close(entry, "cancelled")
    elif reminders or dates:
        item.commitment.chases += bool(reminders)
        item.touch(entry, dates[-1] if dates else None)
    elif not unfinished and any(_confirms(act, entry, item) for act in telling):
        item.close(entry, "done")
    assents = [act for act in about if agreeing and "accept" in act.cues]
    return {act.position for act in reminders + moves + assents + list(filter(_cancels, about))}


def _is_prompt(entry: Entry, item: Item) -> bool:
    """Whether a reply came so soon after a promise for another day that it cannot be about the delivery."""
    commitment = item.commitment
    early = commitment.due is not None and entry.facts.time < day_start(commitment.due.day)
    return early and entry.facts.time - commitment.opened < 4 * HOUR


def _confirms(act: Act, entry: Entry, item: Item) -> bool:
    """Thanks that come after the due date, and name the thing, need less to be believed."""
    due = item.commitment.due
    late = due is not None and day_start(due.day) <= entry.facts.time
    glad = _names(act, item) and not {"negation", "question"}.intersection(act.cues)
    thanked = any("thanks" in other.cues for other in entry.facts.acts)
    support = 0.2 * ("received" in act.cues) + 0.15 * glad * (1 + thanked) + 0.2 * late
    arrived = max(act.chance("confirm"), act.chance("deliver") if glad and thanked else 0)
    return "offer" not in act.cues and arrived + support > 0.5


def _reminds(act: Act, item: Item) -> bool:
    if act.chance("chase") + 0.3 * ("chase" in act.cues) > 0.3:
        return True
    shared = len(item.stems.intersection(act.stems))
    return act.chance("request") > 0.3 and (
        len(act.stems) <= 1 or shared * 3 >= min(len(act.stems), len(item.stems)) > 0
    )
