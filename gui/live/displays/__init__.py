"""The displays that dock around the live strip chart."""
