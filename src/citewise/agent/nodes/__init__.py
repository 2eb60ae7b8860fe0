"""The nodes that both strategies share. Each names the node that follows it."""
