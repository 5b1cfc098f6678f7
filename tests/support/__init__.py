"""What the tests share: invented mail, a home to put it in, and real servers on loopback."""
