"""Import labels that were made elsewhere, as a round or as model judges."""
