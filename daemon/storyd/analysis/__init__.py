"""Pure readers: text in, frozen values and diagnostics out."""
