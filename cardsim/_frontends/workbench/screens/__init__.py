"""A file for each screen, beside its template of the same name.

`view` gives the template's values. Each function in `ACTIONS` takes the bench and a submitted form,
and may return a message for the designer.
"""
