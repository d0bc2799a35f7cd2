"""Where a drop-down list goes among the validations that a sheet already has. A cell can have only one."""

from collections.abc import Iterable
from dataclasses import dataclass

from see_addin.areas import without
from see_addin.cells import Area
from see_addin.content import Dropdown
from see_addin.references import sheets_named


@dataclass
class Validation:
    areas: list[Area]
    source: str
    is_open_list: bool  # a list that lets the user type anything else


def make_room(dropdown: Dropdown, present: Iterable[Validation]) -> list[Area]:
    """The cells that get the list. Our earlier lists give those cells up, and the user's rules keep theirs."""
    free = [dropdown.area]
    for validation in present:
        sheets = sheets_named(validation.source)
        same_source = validation.source == dropdown.source or (sheets and sheets == sheets_named(dropdown.source))
        if validation.is_open_list and (same_source or "#REF!" in validation.source):
            validation.areas = without(validation.areas, [dropdown.area])
        else:
            free = without(free, validation.areas)
    return free
