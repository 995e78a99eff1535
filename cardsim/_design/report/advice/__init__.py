"""What a report recommends. Each thing is played before it is advised."""
