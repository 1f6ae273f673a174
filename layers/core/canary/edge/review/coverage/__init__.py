"""What the evidence lacks, and which closes are needed."""
