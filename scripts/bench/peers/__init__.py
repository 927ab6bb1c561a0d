"""Other taggers behind one small command line. They run in an environment of their own."""
