"""LIMSI's tracker (Lo and Gauvain, "The LIMSI Topic Tracking System for TDT2001")."""
