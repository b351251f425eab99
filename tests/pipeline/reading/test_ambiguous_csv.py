def test_a_record_that_names_two_columns_by_chance_is_no_header(gistmill, tmp_path, out):
    source = tmp_path / "a.csv"
    source.write_text("key,type,format,story\n1,video,embed,One.\n2,article,link,Two.\n3,a,b,C.\n")
    status, _, stderr = gistmill("run", source, "-o", out, "--method", "lead")
    assert status == 1 and "key, type, format, story" in stderr and "--text-column" in stderr


def test_text_that_spills_under_a_trailing_delimiter_is_rejected(gistmill, tmp_path, out):
    source = tmp_path / "a.csv"
    source.write_text("id,title,text,\n1,T,Hello, world.\n2,T,Whole.,\n")
    status, _, stderr = gistmill("run", source, "-o", out, "--method", "lead")
    assert status == 1 and "too many cells" in stderr
