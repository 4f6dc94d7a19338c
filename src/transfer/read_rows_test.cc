#include "transfer/read_rows.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "transfer/count_text.h"
#include "transfer/spreadsheet.h"

namespace tally::transfer {
namespace {

using ::testing::HasSubstr;

// The rows as "key=count(title) ...", or the error.
std::string RowsIn(std::string_view text, const Layout& layout = {}) {
  std::vector<std::string> rows;
  const auto read = ReadRows(text, layout, [&](const Row& row) {
    rows.push_back(fmt::format("{}={}", row.key, row.count));
    if (!row.title.empty()) rows.back() += fmt::format("({})", row.title);
    return absl::OkStatus();
  });
  return read.ok() ? fmt::to_string(fmt::join(rows, " ")) : std::string(MessageOf(read.status()));
}

TEST(ReadRows, GivesTheSameRowsHoweverTheFileWasSaved) {
  for (const std::string_view text : {
           "key,count\n/a,1234\n/b,5\n",
           "key,count\r\n/a,1234\r\n/b,5",
           "key,count\r/a,1234\r/b,5\r",
           "\uFEFFkey,count\n/a,1234\n/b,5\n",
           "URL;Views\n/a;1 234\n/b;5,00\n",
           "sep=;\nPath;Likes;\n/a;1234;\n/b;5;\n",
           "page\tcount\n/a\t1,234\n/b\t5.0\n",
           "key|count\n/a|1234\n/b|+5\n",
           "Our \"best, ever\" year\n\n# October, 2026\nPage path,Page Views\n/a,\"1,234\"\n/b,5\n",
           "key,count\n\n/a,1234\n,\n  \n/b,5\n\n\n",
           " Key , Count \n /a , 1234 \n\"/b\", \"5\"\n",
           ",views,time,url\n0,1234,12:00,/a\n1,5,13:00,/b\n",
           "key,count\n/a,1234\nkey,count\n/b,5\n",
           "key,note,count\n/a,\"two\nlines\",1234\n/b,5\" disk,5\n",
           "/a,\"1,234\"\n/b,5\n",
           "// Exported today\n{\"key\":\"/a\",\"count\":1234}\n{\"key\":\"/b\",\"count\":5}\n",
           "#filetype\n{\"url\":\"/a\",\"time\":1234}\n{\"time\":5,\"url\":\"/b\"}\n",
           "\uFEFF{\"key\":\"/a\",\"hits\":\"1,234\"}\r\n\r\n{\"key\":\"/b\",\"hits\":5.0}",
       }) {
    EXPECT_EQ(RowsIn(text), "/a=1234 /b=5") << text;
  }
}

TEST(ReadRows, NamesTheLineAndTheCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string_view, std::string>>{
           {"", "there is no table"},
           {"key,count\n/a,1\n\n/c,1.2K\n", "line 4: the count \"1.2K\""},
           {"key,note,count\n/a,\"x\ny\",1\n/c,,\n", "line 4: \"/c\" has no count"},
           {"key,count\n/a,1,234\n", "line 2: 3 cells where 2 are expected"},
           {"key,count,,\n/a,1,234,\n", "line 2: 3 cells where 2 are expected"},
           {"key,count,title\n/a,1,\"open\n/b,2,x\n", "line 2: a quote"},
           {"key,count,title\n/a,1,\"open\n/b,2,\"x\"\n", "line 2: a quote"},
           {"key,count\n/a,1.234\n", "line 2: the count \"1.234\" is ambiguous"},
           {"key,count\n/a,1\n/b,2\nTotal,3\n", "line 4: \"Total\" is the sum"},
           {"url,views,likes\n/a,1,2\n", "which is the count: \"views\" (column 2) or \"likes\""},
           {"url,path,views\n/a,/b,2\n", "which is the key"},
           {"post,hearts\n/a,1\n", "--key-column"},
           {"17,5\n18,6\n", "--key-column"},
           {"[\n{\"key\":\"a\",\"count\":1}\n]", "line 1: not valid JSON"},
           {"{\"key\":\"a\",\"count\":1}\n{\"key\":\"b\"}", "line 2: none of \"key\""},
           {"{\"key\":\"a\",\"views\":1}\n{\"key\":\"b\",\"likes\":1}", "line 2: it would give"},
           {"{\"key\":\"a\",\"count\":null}", "line 1: the count is null"},
           {"{\"key\":\"a\",\"count\":1.5}", "not a whole number"},
           {"{\"key\":\"a\",\"count\":9223372036854775808}", "too large"},
       }) {
    EXPECT_THAT(RowsIn(text), HasSubstr(message)) << text;
  }
}

TEST(ReadRows, TakesColumnsByNameOrNumber) {
  EXPECT_EQ(RowsIn("url,views,likes,title\n/a,1,2,A\n", {.count_column = "Likes"}), "/a=2(A)");
  EXPECT_EQ(RowsIn("post,hearts,name\n/a,1,A\n", {"post", "hearts", "name"}), "/a=1(A)");
  EXPECT_EQ(RowsIn("hearts,post\n5,17\n", {"2", "1"}), "17=5");
  EXPECT_EQ(RowsIn("5,17\n6,18\n", {"2", "1"}), "17=5 18=6");
  EXPECT_EQ(RowsIn("17,2\n18,6\n", {"1", "2"}), "17=2 18=6");
  EXPECT_EQ(RowsIn("url,2025,2026\n/a,1,2\n", {.count_column = "2026"}), "/a=2");
}

TEST(ParseCount, ReadsWholeNumbersAsTheyAreWritten) {
  for (const auto& [text, count] : std::vector<std::pair<std::string_view, Count>>{
           {"9223372036854775807", INT64_MAX},
           {"-9,223,372,036,854,775,808", INT64_MIN},
           {"1,234,567.00", 1234567},
           {"1.234.567", 1234567},
           {"1.234,00", 1234},
           {"12,34,567", 1234567},
           {"1\u202F234", 1234},
           {"1'234", 1234},
           {"\u22125", -5},
           {"007", 7},
           {"1.2340E+03", 1234},
           {"7E+00", 7},
       }) {
    EXPECT_EQ(ParseCount(text, false).value_or(0), count) << text;
  }
  for (const auto* text : {"", "-", "1.5", "1,5", "0,500", "1,23,4", "1.2K", "1.23E+11", "12E+01",
                           "1.25E+01", "0x10", "5%", "1 2", "1.000", "9223372036854775808"}) {
    EXPECT_FALSE(ParseCount(text, false).ok()) << text;
  }
  EXPECT_EQ(*ParseCount("1.234", true), 1234);
  EXPECT_EQ(*ParseCount("1,000", true), 1);
  EXPECT_FALSE(ParseCount("1,234", true).ok());
}

TEST(Spreadsheet, KeepsFormulasText) {
  std::string out;
  for (const auto* key : {"=1+1", "@x", "'-1", "'tis", "a;=b"}) AppendCsvRow({key, -1}, false, out);
  EXPECT_EQ(out, "'=1+1,-1\n'@x,-1\n''-1,-1\n'tis,-1\n\"a;=b\",-1\n");
}

TEST(Spreadsheet, ReadsBackEveryKeyAndTitle) {
  const std::vector<std::string> parts = {"=", "-", "'",  "\"",    ",",   ";",      " ",
                                          "#", "{", "猫", "Total", "key", "\uFEFF", "a"};
  for (const std::string& first : parts) {
    for (const std::string& second : parts) {
      for (const std::string& key :
           {first, first + second, fmt::format("{0}{1}{0}", first, second)}) {
        std::string text = "key,count,title\nz,7,\n";
        AppendCsvRow({key, 7, key}, true, text);
        EXPECT_EQ(RowsIn(text), fmt::format("z=7 {0}=7({0})", key)) << text;
      }
    }
  }
}

}  // namespace
}  // namespace tally::transfer
