"""The public Python API. The command line and the HTTP service call only this."""
