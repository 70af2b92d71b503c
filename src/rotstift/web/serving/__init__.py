"""The sockets on which the pages are served, on this machine and on the network."""
