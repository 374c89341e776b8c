# Builds the runtime.
