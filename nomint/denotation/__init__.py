"""What Spanish deverbal nouns denote (Peris, Taulé, Boleda and Rodríguez 2010)."""
