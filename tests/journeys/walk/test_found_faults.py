"""Faults that the walk found."""


def test_infinity_typed_into_an_option_survives_undo_and_redo(user):
    page = user.go_to("stemma").page
    page.change("Type", {"seed": float("inf")})
    user.keys("Ctrl+Z", "Ctrl+Y")
    assert page.form.fields["seed"].control.text() == "inf"
