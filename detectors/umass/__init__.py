"""UMass's detectors (Papka, Allan and Lavrenko, on the TDT2 evaluation, section 2)."""
