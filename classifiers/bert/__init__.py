"""The BERT encoder and its runtimes."""
