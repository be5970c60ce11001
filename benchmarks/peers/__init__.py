"""Nomint and the annotation tools that it is measured against, behind one interface."""
