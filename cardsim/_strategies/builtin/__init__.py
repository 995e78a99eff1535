"""The built-in strategies. `lookup.BUILT_IN` names them."""
