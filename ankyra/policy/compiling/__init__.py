"""Compiles a document into a policy, with a model. docs/compiling.md has the steps."""

from ankyra.policy.compiling.compiler import Compilation, Note, compile_file
from ankyra.policy.compiling.conversation import Settings

__all__ = ["Compilation", "Note", "Settings", "compile_file"]
