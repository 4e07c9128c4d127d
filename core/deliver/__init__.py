"""What the client receives: orthoimages, and the pictures of the report."""
