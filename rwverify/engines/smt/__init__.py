"""Support for `engines.solver`: SMT-LIB export, fresh Z3 contexts and the cvc5 cross-check."""
