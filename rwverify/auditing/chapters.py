"""The order in which reports show claims. A suite names its chapters in a `chapters` module."""

from collections import defaultdict
from collections.abc import Iterable

from rwverify.auditing.catalogue import import_suite_modules
from rwverify.claims import Claim


def get_chapter_titles() -> dict[str, str]:
    """Return the title of each family's chapter, in reading order."""
    return {
        family: title
        for module in import_suite_modules("chapters")
        for title, families in module.CHAPTERS.items()
        for family in families
    }


def group_by_chapter(claims: Iterable[Claim]) -> dict[str, list[Claim]]:
    """Group `claims` by chapter, each repair after its claim. An unlisted family is a chapter."""
    titles = get_chapter_titles()
    families: dict[str, dict[str, list[Claim]]] = {family: defaultdict(list) for family in titles}
    for claim in claims:
        family = families.setdefault(claim.id.partition(".")[0], defaultdict(list))
        family[claim.repairs or claim.id].append(claim)
    chapters: dict[str, list[Claim]] = defaultdict(list)
    for name, family in families.items():
        for related in family.values():
            chapters[titles.get(name, name)] += sorted(related, key=lambda c: bool(c.repairs))
    return dict(chapters)
