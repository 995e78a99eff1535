"""`cards`: what each card, element and die face does to the chance of winning."""
