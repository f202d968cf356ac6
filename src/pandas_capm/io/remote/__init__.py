"""Download the tables that addresses such as `yahoo:MSFT` name, for the readers to analyze.

This is the only package that uses the network. Other packages import it only for such an address.
"""
