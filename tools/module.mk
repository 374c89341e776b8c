# Builds the tools.
