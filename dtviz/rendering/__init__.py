"""What all output shares: escaping, number formats, colors, ticks, SVG shapes and export."""
