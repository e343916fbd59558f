from tests.llm.scripted import run, server

__all__ = ["run", "server"]
