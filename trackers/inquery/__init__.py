"""UMass's trackers and weight learners (Papka, Allan and Lavrenko, on the TDT2 evaluation, section 3)."""
