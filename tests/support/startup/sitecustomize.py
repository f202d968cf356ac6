"""Guard each child process of the tests, whose PYTHONPATH starts with this directory."""

from network_guard import install_network_guard

install_network_guard()
