"""English compounds whose head is a nominalized verb (Lapata 2000)."""
