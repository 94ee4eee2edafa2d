"""DEviaNT (Kiddon and Brun, 2011): euphemism and structure features for the joke."""
