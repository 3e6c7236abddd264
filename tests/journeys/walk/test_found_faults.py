"""Faults that the walk found."""

import gc
import weakref

from tests.support.pages import show_page


def test_infinity_typed_into_an_option_survives_undo_and_redo(user):
    page = user.go_to("stemma").page
    page.change("Type", {"seed": float("inf")})
    user.keys("Ctrl+Z", "Ctrl+Y")
    assert page.form.fields["seed"].control.text() == "inf"


def test_the_menu_of_points_to_switch_off_is_empty_without_a_site(user):
    page = show_page(user.window, "positioning", "positioning site plan")
    page.off_menu.aboutToShow.emit()
    assert page.off_menu.isEmpty()


def test_a_page_out_of_view_does_not_keep_a_closed_project(user):
    user.open_example("Which bag of candy?")
    shown = weakref.ref(user.state)
    user.answers.append("Don't save")
    user.go_to("welcome")
    user.keys("Ctrl+N")
    user.settle()
    gc.collect()
    assert shown() is None
