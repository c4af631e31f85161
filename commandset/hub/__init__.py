"""Uploads to and downloads from the Hugging Face Hub."""
