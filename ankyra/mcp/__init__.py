"""A Model Context Protocol server, through which an assistant proposes and Ankyra decides."""
