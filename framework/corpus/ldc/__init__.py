"""LDC's TDT corpora, and NIST's index files and system output."""
