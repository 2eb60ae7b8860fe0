"""Everything that opens what earlier releases stored. No other code knows an older format."""
