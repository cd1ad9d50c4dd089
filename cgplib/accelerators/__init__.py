"""Ways to get the same result sooner. No algorithm depends on one, or knows whether it is on."""

from collections.abc import Iterable

from cgplib import checks

Shortcuts = frozenset[str]

# Each is the file of that name.
ALL: Shortcuts = frozenset(
    {
        "small_tables",
        "four_circuits",
        "hints",
        "score_memory",
        "early_exit",
        "incremental_decoding",
        "link_filter",
    }
)


def chosen(shortcuts: bool | Iterable[str]) -> Shortcuts:
    """All, none, or those named."""
    if not isinstance(shortcuts, Iterable):
        return ALL if shortcuts else frozenset()
    names = frozenset([shortcuts] if isinstance(shortcuts, str) else shortcuts)
    for name in names:
        checks.one_of("shortcut", name, sorted(ALL))
    return names
