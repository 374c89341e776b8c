# Builds the plugin.
