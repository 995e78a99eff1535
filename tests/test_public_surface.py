import cardsim


def test_every_public_name_can_be_imported_and_is_documented():
    for module in (cardsim, cardsim.plots):
        for name in module.__all__:
            assert getattr(module, name).__doc__, name
