"""The compiled inner loop, and the records that it shares with Python.

Each part of a simulation owns a NumPy record. The loop reaches records, and MuJoCo's arrays, by address, so a call
passes one integer however large the world is. Whoever stores an address keeps what it points to alive.
"""
