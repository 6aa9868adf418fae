"""From a run spec to match records: schedules, batches, the round loop and the workers."""
