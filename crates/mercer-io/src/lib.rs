//! Reads tables, LIBSVM and FASTA files for mercer, and exports its models.
