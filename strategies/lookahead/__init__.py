"""Search with the network, which `champion` plays by."""
