"""`ankyra mcp`."""

import click

from ankyra.cli.common import timeout_option


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@timeout_option
def mcp(files: tuple[str, ...], timeout: float) -> None:
    """Serves an assistant over MCP, on standard input and output.

    It reads only these files: documents (text, Markdown, PDF or Word) and policies (.ank).
    """
    from ankyra.mcp.library import Library
    from ankyra.mcp.server import serve

    serve(Library(files), timeout)
