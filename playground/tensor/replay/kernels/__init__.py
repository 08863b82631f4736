"""How a replay makes each primitive: the calls that fill an array which is already there."""
