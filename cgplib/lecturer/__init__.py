"""What a lecturer needs beside the lessons: slides, worksheets and marks, all made from them."""
