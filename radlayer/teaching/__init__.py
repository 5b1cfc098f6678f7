"""The owner's marks. Only the command line and the review page come here: no tool may, as mail can steer agents."""
