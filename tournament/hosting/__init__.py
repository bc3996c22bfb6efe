"""Players in processes: start, ask, time, measure, kill, capture output."""
